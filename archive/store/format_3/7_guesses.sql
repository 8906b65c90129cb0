-- Words have more spellings, computed values are found by them, and all apostrophes are one.
DELETE FROM search_terms;
INSERT INTO search_pending SELECT id FROM items WHERE true ON CONFLICT DO NOTHING;
