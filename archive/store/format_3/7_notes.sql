-- Text search looks in timed notes, also in those of a merged copy.
CREATE TRIGGER search_note_added AFTER INSERT ON timed_notes BEGIN
    INSERT INTO search_pending SELECT id FROM items WHERE recording_id IN (
        SELECT new.recording_id UNION SELECT kept.recording_id
        FROM merged_items AS merged JOIN items AS kept ON kept.id = merged.item_id
        WHERE merged.recording_id = new.recording_id
    ) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER search_note_removed AFTER DELETE ON timed_notes BEGIN
    INSERT INTO search_pending SELECT id FROM items WHERE recording_id IN (
        SELECT old.recording_id UNION SELECT kept.recording_id
        FROM merged_items AS merged JOIN items AS kept ON kept.id = merged.item_id
        WHERE merged.recording_id = old.recording_id
    ) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER search_copy_added AFTER INSERT ON merged_items BEGIN
    INSERT INTO search_pending SELECT id FROM items
    WHERE recording_id = (SELECT recording_id FROM items WHERE id = new.item_id)
    ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER search_copy_removed AFTER DELETE ON merged_items BEGIN
    INSERT INTO search_pending SELECT id FROM items
    WHERE recording_id = (SELECT recording_id FROM items WHERE id = old.item_id)
    ON CONFLICT DO NOTHING;
END;
