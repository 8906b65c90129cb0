-- Another network now makes the outlines, and old ones cannot be compared with new ones.
DELETE FROM item_features WHERE name = 'outline';
