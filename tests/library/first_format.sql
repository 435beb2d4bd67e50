-- A library in the first format, made with colours.py. Never edit this: add a dump for each later format.
PRAGMA application_id = 1987338599;
BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'vidtag','create_videos','2027-01-02 10:44:08.770303+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'vidtag','create_vectors','2027-01-02 10:44:08.770524+00:00');
INSERT INTO "_sqlite_migrations" VALUES(3,'vidtag','create_corrections','2027-01-02 10:44:08.770712+00:00');
CREATE TABLE corrections (
  id integer primary key autoincrement,  -- where two overlap, the later wins
  video text not null,        -- a fingerprint, which need not be in videos
  source text not null,       -- where the video was at the time
  tag text not null,
  start real not null,
  "end" real not null,
  present integer not null,   -- 1 if the tag is on screen, 0 if it is not
  made_at text not null default (datetime('now'))
);
INSERT INTO "corrections" VALUES(1,'c2bab917759d2c9f765a282df9504d12','clip://b','Rex',0.0,2.0,1,'2027-01-02 10:44:09');
CREATE TABLE examples (       -- keyframes within a correction, kept even if the video is removed
  correction integer not null references corrections(id) on delete cascade,
  model text not null references models(id),
  time real not null,
  shot integer not null,
  directions blob not null,   -- int8, the whole frame and then any regions x dimensions
  primary key (correction, model, time)
);
INSERT INTO "examples" VALUES(1,'colours',0.96,0,X'887E81008F7E8100827D8100');
CREATE TABLE keyframes (
  video text not null references videos(id) on delete cascade,
  number integer not null,
  time real not null,
  start real not null,        -- start and end bound the stretch that the frame stands for
  "end" real not null,
  shot integer not null,
  primary key (video, number)
) without rowid;
INSERT INTO "keyframes" VALUES('c2bab917759d2c9f765a282df9504d12',0,0.96,0.0,2.0,0);
INSERT INTO "keyframes" VALUES('c2bab917759d2c9f765a282df9504d12',1,2.96,2.0,4.0,1);
CREATE TABLE locations (
  source text primary key,    -- an absolute path or a URL
  video text not null references videos(id) on delete cascade,
  path text not null,         -- the file, which for a URL is its download
  size integer not null,
  modified_ns integer not null,
  tags text not null          -- JSON list of the tags that came with it
);
INSERT INTO "locations" VALUES('clip://b','c2bab917759d2c9f765a282df9504d12','/downloads/b.mp4',7351,1798886647078320807,'["red"]');
CREATE TABLE models (
  id text primary key,        -- names a vector space: vectors are compared only within one
  dimensions integer not null,
  boxes text not null         -- JSON list of each region's left, top, right and bottom
);
INSERT INTO "models" VALUES('colours',4,'[[0.0, 0.0, 0.5, 1.0], [0.5, 0.0, 1.0, 1.0]]');
CREATE TABLE regions (
  video text not null references videos(id) on delete cascade,
  model text not null references models(id),
  keyframe integer not null,
  directions blob not null,   -- int8, boxes x dimensions
  primary key (video, model, keyframe)
);
INSERT INTO "regions" VALUES('c2bab917759d2c9f765a282df9504d12','colours',0,X'8F7E8100827D8100');
INSERT INTO "regions" VALUES('c2bab917759d2c9f765a282df9504d12','colours',1,X'7A6F81007F788100');
CREATE TABLE results (
  video text primary key references videos(id) on delete cascade,
  json text not null          -- as `vidtag localize --json` prints it, before the video's corrections
);
INSERT INTO "results" VALUES('c2bab917759d2c9f765a282df9504d12','{"schema": 1, "video": {"source": "clip://b", "title": "b", "category": null, "duration": 4.0, "path": "/downloads/b.mp4", "url": null, "fingerprint": "c2bab917759d2c9f765a282df9504d12", "frame_rate": 25.0, "width": 160, "height": 96, "timecode": null}, "shots": [{"start": 0.0, "end": 2.0}, {"start": 2.0, "end": 4.0}], "tags": [{"tag": "red", "origin": "video", "verdict": "not-seen", "spans": [], "reason": null, "core": null, "source": null, "scores": {"0": 0.0, "1": 0.0006}}, {"tag": "yellow", "origin": "suggested", "verdict": "seen", "spans": [{"start": 2.0, "end": 4.0, "score": 0.9819, "keyframe": 1, "region": [0.5, 0.0, 1.0, 1.0], "photos": [], "corrected": false}], "reason": null, "core": null, "source": "vocabulary", "scores": {"1": 0.9819}}], "keyframes": [{"time": 0.96, "start": 0.0, "end": 2.0, "shot": 0}, {"time": 2.96, "start": 2.0, "end": 4.0, "shot": 1}], "near_misses": [], "scale": "probability", "threshold": 0.5, "suggestion_threshold": 0.5, "photos": [], "partial": false, "lacking": [], "notices": [], "settings": {"method": "colours", "detector": "transitions", "features": ["colours"], "filters": ["rules"], "expanders": [], "refiner": "alike", "options": {}, "fast": false, "versions": {"vidtag": "0.1.0", "colours.py": "895c87f9d61e"}}}');
CREATE TABLE shots (
  video text not null references videos(id) on delete cascade,
  number integer not null,
  start real not null,
  "end" real not null,
  primary key (video, number)
) without rowid;
INSERT INTO "shots" VALUES('c2bab917759d2c9f765a282df9504d12',0,0.0,2.0);
INSERT INTO "shots" VALUES('c2bab917759d2c9f765a282df9504d12',1,2.0,4.0);
CREATE TABLE spans (          -- from the result, after the video's corrections
  video text not null references videos(id) on delete cascade,
  tag text not null,
  start real not null,
  "end" real not null,
  score real not null,
  corrected integer not null
);
INSERT INTO "spans" VALUES('c2bab917759d2c9f765a282df9504d12','Rex',0.0,2.0,1.0,1);
INSERT INTO "spans" VALUES('c2bab917759d2c9f765a282df9504d12','yellow',2.0,4.0,0.9819,0);
CREATE TABLE tags (           -- from the result, after the video's corrections
  video text not null references videos(id) on delete cascade,
  tag text not null,
  origin text not null,       -- video or suggested
  verdict text not null,      -- seen, not-seen or filtered
  core text,                  -- the words that were looked for, where they differ
  reason text                 -- why it was filtered
);
INSERT INTO "tags" VALUES('c2bab917759d2c9f765a282df9504d12','red','video','not-seen',NULL,NULL);
INSERT INTO "tags" VALUES('c2bab917759d2c9f765a282df9504d12','Rex','suggested','seen',NULL,NULL);
INSERT INTO "tags" VALUES('c2bab917759d2c9f765a282df9504d12','yellow','suggested','seen',NULL,NULL);
CREATE TABLE thumbnails (
  video text not null references videos(id) on delete cascade,
  keyframe integer not null,
  jpeg blob not null,
  primary key (video, keyframe)
);
INSERT INTO "thumbnails" VALUES('c2bab917759d2c9f765a282df9504d12',0,X'FFD8FFD9');
INSERT INTO "thumbnails" VALUES('c2bab917759d2c9f765a282df9504d12',1,X'FFD8FFD9');
CREATE TABLE vectors (        -- one row a video, so that a search needs few reads
  video text not null references videos(id) on delete cascade,
  model text not null references models(id),
  lengths blob not null,      -- little-endian float32, one for each row of directions
  directions blob not null,   -- int8, keyframes x dimensions
  primary key (video, model)
);
INSERT INTO "vectors" VALUES('c2bab917759d2c9f765a282df9504d12','colours',X'0F6B57435EA05443',X'887E81007D748100');
CREATE TABLE videos (
  id text primary key,        -- the file's fingerprint: its size and 2 MB of samples, hashed
  title text not null,
  category text,
  duration real not null,     -- seconds, as are all times
  url text,                   -- the video's page
  frame_rate real,
  width integer,
  height integer,
  timecode text,
  partial integer not null,   -- 1 if the file broke before its end
  lacking text not null,      -- JSON list of the services that did not answer
  sha256 text not null,       -- of the whole file
  recipe text not null,       -- hash of the settings that it was indexed with
  indexed_at text not null default (datetime('now'))
);
INSERT INTO "videos" VALUES('c2bab917759d2c9f765a282df9504d12','b',NULL,4.0,NULL,25.0,160,96,NULL,0,'[]','511c6c99702387741df624ddd69e474ec963ff1010374b860eb8dcd4f41d64b4','ddb982a90d33ab5c87cf57162db86112','2027-01-02 10:44:09');
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX locations_by_video on locations(video);
CREATE INDEX tags_by_video on tags(video);
CREATE INDEX spans_by_video on spans(video);
CREATE INDEX corrections_by_video on corrections(video);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('corrections',1);
COMMIT;
