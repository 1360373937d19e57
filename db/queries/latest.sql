-- The newest figure of each series, from clean trees. SQLite takes the other columns from the row
-- that has the maximum.
SELECT case_name, metric, machine, value, unit, commit_hash, max(recorded_at) AS recorded_at
FROM results
WHERE value NOT NULL AND NOT dirty
GROUP BY case_name, metric, machine, unit
ORDER BY case_name, metric, machine;
