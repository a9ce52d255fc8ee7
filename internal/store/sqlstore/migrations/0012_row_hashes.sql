-- See link.MinRowHash, which is this number.
CREATE INDEX links_by_row_hash ON links (owner, imported) WHERE imported >= 4611686018427387904;
