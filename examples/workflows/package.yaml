description: Checks a folder and packs it into an archive with a checksum. It needs no model.
input:
  type: object
  properties:
    folder:
      { type: string, description: "What to pack, absolute or relative to this file. By default, the starter project." }
    out: { type: string, description: "Where the archive goes. By default, the temporary directory." }
output: "{{ needs.checksum }}"

nodes:
  survey:
    call: ./steps/package.mjs#survey
    schema: { type: object, required: [folder, files, archive], properties: { files: { minItems: 1 } } }
    idempotent: true

  # The two checks run side by side.
  syntax:
    needs: [survey]
    call: ./steps/package.mjs#checkSyntax
    idempotent: true
  keys:
    needs: [survey]
    call: ./steps/package.mjs#checkForKeys
    idempotent: true

  pack:
    needs: [survey, syntax, keys]
    run: [tar, -czf, "{{ needs.survey.archive }}", -C, "{{ needs.survey.folder }}", .]
    undo: { call: ./steps/package.mjs#removeArchive }

  contents:
    needs: [survey, pack]
    run: [tar, -tzf, "{{ needs.survey.archive }}"]
    idempotent: true

  checksum:
    needs: [survey, contents]
    call: ./steps/package.mjs#checksum
    idempotent: true
