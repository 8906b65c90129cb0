-- Curated: what others are shown in place of a person's name. Empty: nothing at all.
CREATE TABLE public_names (
    authority_id TEXT PRIMARY KEY REFERENCES authorities (id),
    name TEXT NOT NULL
) WITHOUT ROWID;
CREATE TRIGGER public_names_added AFTER INSERT ON public_names BEGIN
    INSERT INTO authorities_pending VALUES (new.authority_id, '');
END;
CREATE TRIGGER public_names_removed AFTER DELETE ON public_names BEGIN
    INSERT INTO authorities_pending VALUES (old.authority_id, '');
END;
