-- When each version of a compiler, library or driver was in use.
SELECT part.key AS component, part.value AS version,
       min(recorded_at) AS first_run, max(recorded_at) AS last_run
FROM results, json_each(toolchain) AS part
GROUP BY component, version
ORDER BY component, first_run;
