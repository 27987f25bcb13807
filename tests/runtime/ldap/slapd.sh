#!/usr/bin/env bash
# slapd.sh FOLDER PORT TLS_PORT: runs a directory on loopback. FOLDER gets its data, and in
# secret/ the settings that reach it without TLS. As it starts, FOLDER/log says "slapd starting".
set -euo pipefail
entries=$(dirname "$(realpath "$0")")/directory.ldif
cd "$1"
exec >log 2>&1
if [[ ! -d data ]]; then
  mkdir data secret
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2 -subj /CN=directory \
    -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt
  cat >slapd.conf <<TEXT
include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
modulepath /usr/lib/ldap
moduleload back_mdb
moduleload memberof
TLSCertificateFile $PWD/tls.crt
TLSCertificateKeyFile $PWD/tls.key
database mdb
directory $PWD/data
suffix dc=example,dc=org
rootdn cn=troupe,dc=example,dc=org
rootpw "open sesame"
require authc
overlay memberof
TEXT
  /usr/sbin/slapadd -f slapd.conf -l "$entries"
  echo 127.0.0.1 >secret/Host
  echo dc=example,dc=org >secret/BaseDN
  echo '(&(objectClass=account)(uid=%s))' >secret/Filter
  echo cn=troupe,dc=example,dc=org >secret/BindUser
  echo 'open sesame' >secret/BindPassword
fi
echo "$2" >secret/Port
exec /usr/sbin/slapd -d none -f slapd.conf -h "ldap://127.0.0.1:$2 ldaps://127.0.0.1:$3"
