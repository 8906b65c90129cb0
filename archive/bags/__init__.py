"""Deposit: masters and all that is known of them, out in a BagIt bag and in again."""
