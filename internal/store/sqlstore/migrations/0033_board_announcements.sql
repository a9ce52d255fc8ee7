-- See board.Board.AnnouncedBefore. The default is before every period.
ALTER TABLE boards ADD COLUMN announced_before BIGINT NOT NULL DEFAULT -2147483648;

-- See board.LeaderCheck.
ALTER TABLE board_periods ADD COLUMN leader BYTEA;
ALTER TABLE board_periods ADD COLUMN leader_at BIGINT NOT NULL DEFAULT 0;
