-- The three functions with the most instructions in each series' newest run.
WITH newest AS (
  SELECT case_name, machine, record, max(recorded_at)
  FROM results
  WHERE metric = 'instructions' AND record NOT NULL
  GROUP BY case_name, machine
), parts AS (
  SELECT case_name, machine, part.key AS function, part.value AS instructions,
         row_number() OVER (PARTITION BY case_name, machine ORDER BY part.value DESC) AS place
  FROM newest, json_each(record, '$.breakdowns.function') AS part
)
SELECT case_name, machine, function, instructions
FROM parts
WHERE place <= 3
ORDER BY case_name, machine, place;
