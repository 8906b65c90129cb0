-- Derived: a date stands for days and not years, and may be open at one end, which is then null.
ALTER TABLE search_items RENAME COLUMN first_year TO first_day;
ALTER TABLE search_items RENAME COLUMN last_year TO last_day;
INSERT INTO search_pending SELECT id FROM items WHERE true ON CONFLICT DO NOTHING;
