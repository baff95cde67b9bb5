SELECT id, cents FROM orders WHERE shipped_at IS NULL;
