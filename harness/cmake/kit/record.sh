#!/bin/sh
# record.sh FILE COMMAND...: writes a command that is about the stand-in to FILE, and runs any other.
file=$1
shift
case "$*" in
  *stand_in.cpp*) printf '%s\0' "$@" >"$file" ;;
  *) exec "$@" ;;
esac
