-- A helper's id is that of the node as written, a colon, and more. A damaged record must not stop the migration.

-- On sqlite:
UPDATE "GraphMutation" SET "nodeId" = substr("record" ->> 'nodeId', 1, instr(("record" ->> 'nodeId') || ':', ':') - 1)
  WHERE CASE WHEN json_valid("record") THEN "record" ->> 'nodeId' IS NOT NULL END;

-- On postgresql:
-- Its JSON functions refuse a document that holds \u0000 anywhere, so the field is found by its neighbour.
UPDATE "GraphMutation" SET "nodeId" = coalesce(substring("record" FROM '"nodeId":"([^":]*)[^"]*","nodeIds":'), '');
