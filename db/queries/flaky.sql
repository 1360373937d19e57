-- The tests that both passed and failed on one clean commit, on one class of machine.
SELECT case_name, metric, machine, commit_hash,
       sum(verdict = 'pass') AS passed, sum(verdict IN ('regressed', 'error')) AS failed
FROM results
WHERE purpose = 'gate' AND commit_hash NOT NULL AND NOT dirty
GROUP BY case_name, metric, machine, commit_hash
HAVING passed > 0 AND failed > 0
ORDER BY failed DESC, case_name;
