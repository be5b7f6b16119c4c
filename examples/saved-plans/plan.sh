#!/bin/sh
# Stands in for a pipeline that saves a plan for each root.
set -e
cd "$(dirname "$0")"
for root in roots/*/; do
  terraform -chdir="$root" init -input=false
  terraform -chdir="$root" plan -input=false -out=tfplan
  terraform -chdir="$root" show -json tfplan > "$root/plan.json"
done
