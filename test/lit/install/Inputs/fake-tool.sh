#!/bin/sh
# Stands in for each program that bootstrap runs, under that program's name. The packages in
# $MISSING are not installed, and apt cannot find the one in $UNKNOWN.
name=${0##*/}
case $name in
  id) echo "$USER_ID" ;;
  dpkg-query) case " $MISSING " in *" $4 "*) exit 1 ;; *) printf installed ;; esac ;;
  *)
    echo "$name $*"
    case " $* " in *" ${UNKNOWN:-none} "*) exit 100 ;; esac
    ;;
esac
