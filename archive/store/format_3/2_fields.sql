-- Curated: the field that a person says a heading stands for. A renamed field's old name is one.
CREATE TABLE headings (
    key TEXT NOT NULL,  -- the heading without case, accents or spacing
    table_name TEXT NOT NULL,  -- the one table in which it means that, or '' for all
    heading TEXT NOT NULL,
    field TEXT,  -- null if such a column is not imported
    PRIMARY KEY (key, table_name)
) WITHOUT ROWID;

-- Curated: fields that the site offers as facets, beside the usual ones.
CREATE TABLE facets (field TEXT PRIMARY KEY) WITHOUT ROWID;
