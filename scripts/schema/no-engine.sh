#!/bin/sh
# Stands where Prisma looks for its native schema engine. Migrations are written by the WebAssembly one.
exit 1
