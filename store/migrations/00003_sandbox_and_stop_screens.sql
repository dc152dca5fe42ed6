-- +goose Up
ALTER TABLE tasks ADD COLUMN sandbox INTEGER NOT NULL DEFAULT 0;

CREATE TABLE task_stop_screens (
    task_id    TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    run        INTEGER NOT NULL,
    screenshot INTEGER NOT NULL,
    PRIMARY KEY (task_id, run)
) STRICT;
