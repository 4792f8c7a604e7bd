-- A site's database in format 1. Later versions must go on opening it: never edit this file.
CREATE TABLE site (class TEXT NOT NULL, staff_secret TEXT);
CREATE TABLE links (student TEXT PRIMARY KEY, key TEXT NOT NULL UNIQUE);
CREATE TABLE sessions (digest TEXT PRIMARY KEY, until TEXT NOT NULL);
CREATE TABLE turns (student TEXT NOT NULL, number INTEGER NOT NULL, exercise TEXT NOT NULL, time TEXT NOT NULL,
                    answers TEXT NOT NULL, marks TEXT NOT NULL, PRIMARY KEY (student, number));
CREATE TABLE late (student TEXT NOT NULL, exercise TEXT NOT NULL, time TEXT NOT NULL, answers TEXT NOT NULL,
                   PRIMARY KEY (student, exercise));
CREATE TABLE log (time TEXT NOT NULL, action TEXT NOT NULL, student TEXT NOT NULL, details TEXT NOT NULL);
INSERT INTO site VALUES ('', NULL);
INSERT INTO links VALUES ('S1', '11111111111111111111111111111111');
INSERT INTO turns VALUES ('S1', 0, 'screen', '2030-01-02T08:00:00.000000+00:00',
    '{"screen.evidence":"0.3","screen.posterior_1":"0.5"}',
    '{"screen.evidence":["incorrect",0.0],"screen.posterior_1":["incorrect",0.0],"screen.posterior_2":["blank",0],"screen.decision":["blank",0]}');
INSERT INTO turns VALUES ('S1', 1, 'screen', '2030-01-02T08:05:00.000000+00:00', '{"screen.evidence":"０．２２"}',
    '{"screen.evidence":["correct",1.0],"screen.posterior_1":["incorrect",0.0],"screen.posterior_2":["blank",0],"screen.decision":["blank",0]}');
INSERT INTO turns VALUES ('S1', 2, 'cut', '2030-01-02T08:10:00.000000+00:00', '{"cut.error":"Phi(-1)"}',
    '{"cut.H_1_2":["blank",0],"cut.error":["correct",1.0]}');
INSERT INTO turns VALUES ('S1', 3, 'cut', '2030-01-16T09:00:00.000000+00:00', '{}',
    '{"cut.H_1_2":["blank",0],"cut.error":["correct",1.0]}');
INSERT INTO late VALUES ('S1', 'screen', '2030-01-16T00:00:02.000000+00:00', '{"screen.decision":"1"}');
INSERT INTO log VALUES ('2030-01-01T10:00:00.000000+00:00', 'reissued', 'S1', '{}');
PRAGMA user_version = 1;
