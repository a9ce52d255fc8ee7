-- See board.ImportRecord.
CREATE TABLE board_imports (
    board      BIGINT NOT NULL,
    digest     BYTEA NOT NULL,
    id         TEXT NOT NULL,
    done       BIGINT NOT NULL,
    left_out   BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (board, digest, id)
) /* WITHOUT ROWID */;
CREATE INDEX board_imports_by_age ON board_imports (board, updated_at);
