-- A decision that an undo spared, because it restricted, goes on restricting and releases nothing.
ALTER TABLE decisions ADD COLUMN spared INTEGER NOT NULL DEFAULT 0;

WITH RECURSIVE undos (original, id, is_undone) AS (
    SELECT undoes, id, 1 FROM change_sets
    WHERE undoes IN (SELECT id FROM change_sets WHERE undoes IS NULL)
    UNION ALL
    SELECT original, later.id, NOT is_undone
    FROM undos JOIN change_sets AS later ON later.undoes = undos.id
)
UPDATE decisions SET spared = 1 WHERE NOT undone AND decided_in IN (
    SELECT original FROM (SELECT original, max(id), is_undone FROM undos GROUP BY original)
    WHERE is_undone
);
