-- All that a file says of itself: JSON, with a list of texts under each name. Null where format 1
-- read the file, and the next ingest is to read it again.
ALTER TABLE file_facts ADD COLUMN tags TEXT;
