-- One row for each run of one test, by the gate or by a refresh.
CREATE TABLE runs (
  id          INTEGER PRIMARY KEY,
  uid         TEXT NOT NULL UNIQUE,  -- random, so that it stays unique across databases
  case_name   TEXT NOT NULL,
  purpose     TEXT NOT NULL,         -- 'gate' or 'refresh'
  verdict     TEXT NOT NULL,
  reason      TEXT NOT NULL,
  commit_hash TEXT,
  branch      TEXT,
  dirty       INTEGER NOT NULL,
  toolchain   TEXT NOT NULL,         -- JSON: component to version
  recorded_at TEXT NOT NULL,         -- ISO 8601, UTC
  seconds     REAL NOT NULL,
  details     TEXT NOT NULL          -- JSON: the kernels and the ranges
);

-- The figures of one series can be compared with each other.
CREATE TABLE series (
  id        INTEGER PRIMARY KEY,
  case_name TEXT NOT NULL,
  metric    TEXT NOT NULL,
  machine   TEXT NOT NULL,
  unit      TEXT NOT NULL,
  UNIQUE (case_name, metric, machine, unit)
);

-- Narrow, and stored in series order, so that reading a trend touches few pages.
CREATE TABLE measurements (
  series_id INTEGER NOT NULL REFERENCES series,
  run_id    INTEGER NOT NULL REFERENCES runs,
  value     REAL,                    -- NULL if it could not be measured
  baseline  REAL,
  verdict   TEXT NOT NULL,
  PRIMARY KEY (series_id, run_id)
) WITHOUT ROWID;

-- JSON, as in a baseline file, with whole breakdowns. Counts repeat, so each is stored once.
CREATE TABLE records (
  id   INTEGER PRIMARY KEY,
  hash INTEGER NOT NULL,
  json TEXT NOT NULL
);
CREATE INDEX records_by_hash ON records (hash);

CREATE TABLE evidence (
  run_id    INTEGER NOT NULL REFERENCES runs,
  series_id INTEGER NOT NULL REFERENCES series,
  note      TEXT NOT NULL,
  record_id INTEGER REFERENCES records,
  PRIMARY KEY (run_id, series_id)
) WITHOUT ROWID;

CREATE VIEW results AS
SELECT
  series.case_name, series.metric, measurements.value, series.unit, measurements.verdict,
  runs.commit_hash, runs.branch, runs.dirty, series.machine, runs.recorded_at,
  measurements.baseline, runs.verdict AS test_verdict, runs.purpose, runs.uid AS run,
  runs.reason, runs.toolchain, runs.details, evidence.note, records.json AS record
FROM measurements
JOIN series ON series.id = measurements.series_id
JOIN runs ON runs.id = measurements.run_id
LEFT JOIN evidence ON evidence.run_id = measurements.run_id
                  AND evidence.series_id = measurements.series_id
LEFT JOIN records ON records.id = evidence.record_id;
