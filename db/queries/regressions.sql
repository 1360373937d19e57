-- Every regression that a gate confirmed, newest first.
SELECT recorded_at, commit_hash, case_name, metric, baseline, value,
       round(100 * (value - baseline) / baseline, 1) AS percent
FROM results
WHERE verdict = 'regressed'
ORDER BY recorded_at DESC, case_name, metric;
