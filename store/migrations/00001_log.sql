-- +goose Up
-- Times are Unix microseconds.
CREATE TABLE tasks (
    seq        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    title      TEXT NOT NULL,
    model      TEXT NOT NULL, -- empty for a script
    desktop    TEXT NOT NULL,
    row_count  INTEGER NOT NULL, -- of a script that runs once for each
    run        INTEGER NOT NULL, -- the latest one
    created_at INTEGER NOT NULL,
    search     TEXT NOT NULL -- the title and messages, in lower case
) STRICT;

-- Apart from tasks, so that a search never reads past a large script.
CREATE TABLE task_specs (
    task_id TEXT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
    spec    TEXT NOT NULL
) STRICT;

CREATE TABLE task_runs (
    task_id     TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    run         INTEGER NOT NULL,
    status      TEXT NOT NULL,
    reason      TEXT NOT NULL DEFAULT '',
    detail      TEXT NOT NULL DEFAULT '',
    started_at  INTEGER NOT NULL,
    finished_at INTEGER,
    message     TEXT NOT NULL,
    PRIMARY KEY (task_id, run)
) STRICT;
CREATE INDEX task_runs_open ON task_runs (task_id) WHERE finished_at IS NULL;

CREATE TABLE task_replies (
    task_id            TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    n                  INTEGER NOT NULL,
    run                INTEGER NOT NULL,
    status             TEXT NOT NULL,
    input_tokens       INTEGER NOT NULL DEFAULT 0,
    output_tokens      INTEGER NOT NULL DEFAULT 0,
    cache_read_tokens  INTEGER NOT NULL DEFAULT 0,
    cache_write_tokens INTEGER NOT NULL DEFAULT 0,
    text               TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (task_id, n)
) STRICT;

CREATE TABLE screenshots (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    x       INTEGER NOT NULL, -- x, y, width, height: the part of the screen shown
    y       INTEGER NOT NULL,
    width   INTEGER NOT NULL,
    height  INTEGER NOT NULL,
    mime    TEXT NOT NULL,
    size    INTEGER NOT NULL, -- 0 once pruned
    data    BLOB
) STRICT;
CREATE INDEX screenshots_task ON screenshots (task_id);
CREATE INDEX screenshots_kept ON screenshots (id, size) WHERE size > 0;

CREATE TABLE task_steps (
    task_id       TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    n             INTEGER NOT NULL,
    run           INTEGER NOT NULL,
    reply         INTEGER NOT NULL, -- the model's reply that asked for it; 0 in a script
    position      INTEGER NOT NULL, -- its place in the script; 0 for a model
    row           INTEGER NOT NULL, -- of the script's table; 0 without one
    ends_row      INTEGER NOT NULL,
    depth         INTEGER NOT NULL, -- how many subtasks it lies in
    tool          TEXT NOT NULL,
    summary       TEXT NOT NULL,
    status        TEXT NOT NULL,
    target_x      INTEGER,
    target_y      INTEGER,
    screenshot_id INTEGER,
    started_at    INTEGER NOT NULL,
    finished_at   INTEGER,
    output        TEXT NOT NULL DEFAULT '',
    error         TEXT NOT NULL DEFAULT '',
    args          TEXT NOT NULL,
    replay        TEXT NOT NULL DEFAULT '', -- JSON: the step as an exported script is to have it
    PRIMARY KEY (task_id, n)
) STRICT;
CREATE INDEX task_steps_open ON task_steps (task_id) WHERE finished_at IS NULL;

-- AUTOINCREMENT: ids only grow, also after a task is deleted.
CREATE TABLE events (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id TEXT NOT NULL,
    data    TEXT NOT NULL
) STRICT;
CREATE INDEX events_task ON events (task_id, id);
