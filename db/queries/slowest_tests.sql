-- The tests that take longest to gate, in seconds.
SELECT case_name, count(*) AS runs, round(avg(seconds), 2) AS seconds
FROM (SELECT DISTINCT run, case_name, seconds FROM results WHERE purpose = 'gate')
GROUP BY case_name
ORDER BY seconds DESC, case_name
LIMIT 20;
