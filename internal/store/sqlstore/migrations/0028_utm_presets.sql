-- See package utm.
CREATE TABLE utm_presets (
    owner        BIGINT NOT NULL,
    name_key     TEXT COLLATE "C" NOT NULL, -- the name, folded
    name         TEXT NOT NULL,
    utm_source   TEXT NOT NULL,
    utm_medium   TEXT NOT NULL,
    utm_campaign TEXT NOT NULL,
    utm_term     TEXT NOT NULL,
    utm_content  TEXT NOT NULL,
    PRIMARY KEY (owner, name_key)
);

-- Whatever saves a preset locks this row.
INSERT INTO counters (name, value) VALUES ('utm_presets', 0);
