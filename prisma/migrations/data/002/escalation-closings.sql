-- A damaged record must not stop the migration, and is ordered by its opening.

-- On sqlite:
UPDATE "Escalation"
  SET "closedAt" = coalesce(CASE WHEN json_valid("record") THEN "record" ->> '$.resolution.at' END, "openedAt")
  WHERE "status" != 'OPEN';

-- On postgresql:
-- Its JSON functions refuse a document that holds \u0000 anywhere. The resolution is a record's last field.
UPDATE "Escalation"
  SET "closedAt" = coalesce(CAST(substring("record" FROM '.*"resolution":[{]"at":([0-9]+)') AS DOUBLE PRECISION), "openedAt")
  WHERE "status" != 'OPEN';
