-- The name of the bag that brought an entry. Such an entry was made elsewhere, and is not undone here.
ALTER TABLE change_sets ADD COLUMN from_bag TEXT;
-- A lift that a bag brought knew nothing of this archive: it eases no decision up to this one.
ALTER TABLE decisions ADD COLUMN lifts_after INTEGER;
