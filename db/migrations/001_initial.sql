-- Each commit that has a run. Times in this schema are milliseconds since 1970, UTC.
CREATE TABLE commits (
  id         INTEGER PRIMARY KEY,
  hash       TEXT NOT NULL UNIQUE,
  first_seen INTEGER NOT NULL,  -- the time of its earliest run
  position   INTEGER            -- git's order: its date, raised above its parents'; NULL if unknown
);

-- What was checked out for a run. All the tests of one ctest run share a row.
CREATE TABLE checkouts (
  id        INTEGER PRIMARY KEY,
  commit_id INTEGER REFERENCES commits,
  branch    TEXT,
  dirty     INTEGER NOT NULL
);
CREATE INDEX checkouts_by_commit ON checkouts (commit_id, branch);

-- JSON that repeats from run to run, stored once: toolchains, and measurements as in a baseline
-- file, with whole breakdowns.
CREATE TABLE records (
  id   INTEGER PRIMARY KEY,
  hash INTEGER NOT NULL,
  json TEXT NOT NULL
);
CREATE INDEX records_by_hash ON records (hash);

-- One row for each run of one test.
CREATE TABLE runs (
  id           INTEGER PRIMARY KEY,
  uid          TEXT NOT NULL UNIQUE,  -- the same in every database that holds the run
  case_name    TEXT NOT NULL,
  former_name  TEXT,                  -- what it was recorded as, if it has been renamed
  purpose      TEXT NOT NULL,         -- 'gate', 'refresh', 'accept' or 'import'
  verdict      TEXT NOT NULL,
  reason       TEXT NOT NULL,
  checkout_id  INTEGER NOT NULL REFERENCES checkouts,
  code         TEXT NOT NULL,         -- a fingerprint of the measured source; '' if unknown
  toolchain_id INTEGER NOT NULL REFERENCES records,
  recorded_at  TEXT NOT NULL,         -- ISO 8601, UTC
  moment       INTEGER NOT NULL,      -- the same time, as a number
  seconds      REAL NOT NULL,
  details      TEXT NOT NULL          -- JSON: the kernels and the ranges
);
CREATE INDEX runs_by_checkout ON runs (checkout_id);

-- The figures of one series can be compared with each other.
CREATE TABLE series (
  id        INTEGER PRIMARY KEY,
  case_name TEXT NOT NULL,
  metric    TEXT NOT NULL,
  machine   TEXT NOT NULL,
  unit      TEXT NOT NULL,
  UNIQUE (case_name, metric, machine, unit)
);

-- How a figure was come by. For one that has no record, `method` is '' and `better` is NULL.
CREATE TABLE setups (
  id           INTEGER PRIMARY KEY,
  toolchain_id INTEGER NOT NULL REFERENCES records,
  method       TEXT NOT NULL,
  better       INTEGER,           -- 0: lower; 1: higher; 2: neither
  exact        INTEGER NOT NULL   -- a count that is known to be the same in every process
);
CREATE INDEX setups_by_toolchain ON setups (toolchain_id);

-- Narrow, and stored in series order. It repeats the run's checkout and time, so that a series is
-- read from neighbouring pages with no look-up in `runs`.
CREATE TABLE measurements (
  series_id   INTEGER NOT NULL REFERENCES series,
  run_id      INTEGER NOT NULL REFERENCES runs,
  checkout_id INTEGER NOT NULL REFERENCES checkouts,
  setup_id    INTEGER NOT NULL REFERENCES setups,
  moment      INTEGER NOT NULL,
  value       REAL,  -- NULL if it could not be measured
  baseline    REAL,
  verdict     TEXT NOT NULL,
  PRIMARY KEY (series_id, run_id)
) WITHOUT ROWID;

-- The rest of each measurement, in run order.
CREATE TABLE evidence (
  run_id             INTEGER NOT NULL REFERENCES runs,
  series_id          INTEGER NOT NULL REFERENCES series,
  note               TEXT NOT NULL,
  reference          REAL,  -- paired times: the other build's figure
  threshold          REAL,  -- in the metric's unit
  record_id          INTEGER REFERENCES records,
  baseline_record_id INTEGER REFERENCES records,
  PRIMARY KEY (run_id, series_id)
) WITHOUT ROWID;

-- A rename holds for the runs that were recorded up to its time, whenever they arrive.
CREATE TABLE renames (
  moment   INTEGER NOT NULL,
  old_name TEXT NOT NULL,
  new_name TEXT NOT NULL,
  PRIMARY KEY (moment, old_name, new_name)
) WITHOUT ROWID;

-- The files of the data branch that have been merged into this history.
CREATE TABLE pulled (name TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE VIEW results AS
SELECT
  series.case_name, series.metric, measurements.value, series.unit, measurements.verdict,
  commits.hash AS commit_hash, checkouts.branch, checkouts.dirty, series.machine, runs.recorded_at,
  measurements.baseline, runs.verdict AS test_verdict, runs.purpose, runs.uid AS run,
  runs.reason, toolchains.json AS toolchain, runs.details, evidence.note, records.json AS record,
  runs.code, runs.seconds, evidence.reference, evidence.threshold,
  baselines.json AS baseline_record
FROM measurements
JOIN series ON series.id = measurements.series_id
JOIN runs ON runs.id = measurements.run_id
JOIN checkouts ON checkouts.id = measurements.checkout_id
LEFT JOIN commits ON commits.id = checkouts.commit_id
LEFT JOIN records AS toolchains ON toolchains.id = runs.toolchain_id
LEFT JOIN evidence ON evidence.run_id = measurements.run_id
                  AND evidence.series_id = measurements.series_id
LEFT JOIN records ON records.id = evidence.record_id
LEFT JOIN records AS baselines ON baselines.id = evidence.baseline_record_id;
