-- An item, and a decision on access, may be of one sound stream of a file or one channel of it.
-- Both count from 1. A null stream is the one that the ingest chose, and a null channel their mix.
ALTER TABLE items ADD COLUMN stream INTEGER CHECK (stream > 0);
ALTER TABLE items ADD COLUMN channel INTEGER CHECK (channel > 0);
ALTER TABLE decisions ADD COLUMN stream INTEGER CHECK (stream > 0);
ALTER TABLE decisions ADD COLUMN channel INTEGER CHECK (channel > 0);

-- An item that is heard otherwise than its file has frames of its own, which only the file can give
-- again. They say what they are of, so they can stay until the item has been analysed.
DROP TRIGGER item_moved;
CREATE TRIGGER item_moved
AFTER UPDATE OF recording_id, start_s, end_s, is_container, stream, channel ON items BEGIN
    DELETE FROM item_features WHERE item_id = new.id AND (
        new.recording_id IS NOT old.recording_id
        OR name NOT IN (SELECT name FROM recording_features WHERE recording_id = new.recording_id)
    );
    DELETE FROM analysed WHERE recording_id = new.recording_id;
    UPDATE revision SET token = hex(randomblob(8));
END;

-- Copies at different speeds. The next ingest or publication looks for them among all recordings.
ALTER TABLE same_sound ADD COLUMN speed REAL;  -- how many times as fast the other is
ALTER TABLE same_sound ADD COLUMN other_is_suspect INTEGER;  -- else this one's speed is in doubt
DELETE FROM sound_keys;
