# shellcheck shell=bash
# The tools that the tests need, and how each is installed. See install-tools.

# pins PREFIX lists a prefix's tools by their conda-forge names.
pins() {
  case $1 in
    main) printf '%s\n' terraform=1.15.5 opentofu=1.11.5 opa=1.17.0 conftest=0.68.0 regal=0.39.0 \
      actionlint=1.7.12 act=0.2.87 golangci-lint=2.12.2 terragrunt=1.0.6 trivy=0.70.0 moto=5.1.22 \
      terraform-provider-{aws=6.46.0,azurerm=4.74.0,google=7.33.0,kubernetes=3.1.0,helm=3.1.2} \
      terraform-provider-{archive=2.8.0,cloudinit=2.4.0,external=2.4.0,local=2.9.0,null=3.3.0,random=3.9.0,time=0.14.0,tls=4.3.0} ;;
    oldest) echo terraform=1.10.0 ;;
  esac
}

tools_dir() {
  local cache=${XDG_CACHE_HOME:-$HOME/.cache}
  [[ $(uname -s) == Darwin ]] && cache=$HOME/Library/Caches
  echo "${STACKGATE_TOOLS:-$cache/stackgate-tools}"
}

# from_conda PREFIX PINS
from_conda() {
  local verb=install
  if [[ ! -d $1/conda-meta ]]; then
    verb=create
    # Only the stamp shows that the folder is ours to replace.
    [[ ! -f $1/.pins ]] || rm -rf "$1"
  fi
  # shellcheck disable=SC2086 # One argument per pin.
  micromamba "$verb" --yes --quiet --prefix "$1" --override-channels --channel conda-forge $2
}

# from_release PREFIX NAME VERSION SCRATCH
from_release() {
  local prefix=$1 name=$2 v=$3 scratch=$4
  local os arch base repo asset sums=checksums.txt program=$name into=$prefix/bin
  os=$(go env GOHOSTOS) arch=$(go env GOHOSTARCH)
  local uname_style
  uname_style=$(uname -s)_${arch/amd64/x86_64}
  case $name in
    terraform | terraform-provider-*)
      base=https://releases.hashicorp.com/$name/$v asset=${name}_${v}_${os}_$arch.zip sums=${name}_${v}_SHA256SUMS ;;
    opentofu) repo=opentofu/opentofu program=tofu asset=tofu_${v}_${os}_$arch.zip sums=tofu_${v}_SHA256SUMS ;;
    opa)
      repo=open-policy-agent/opa asset=opa_${os}_${arch}_static
      [[ $os/$arch == darwin/amd64 ]] && asset=opa_darwin_amd64
      sums=$asset.sha256 ;;
    conftest) repo=open-policy-agent/conftest asset=conftest_${v}_$uname_style.tar.gz ;;
    regal) repo=open-policy-agent/regal asset=regal_$uname_style ;;
    actionlint) repo=rhysd/actionlint asset=actionlint_${v}_${os}_$arch.tar.gz sums=actionlint_${v}_checksums.txt ;;
    act) repo=nektos/act asset=act_$uname_style.tar.gz ;;
    golangci-lint) repo=golangci/golangci-lint asset=golangci-lint-$v-$os-$arch.tar.gz sums=golangci-lint-$v-checksums.txt ;;
    terragrunt) repo=gruntwork-io/terragrunt asset=terragrunt_${os}_$arch sums=SHA256SUMS ;;
    trivy)
      local system=Linux bits=64bit
      [[ $os == darwin ]] && system=macOS
      [[ $arch == arm64 ]] && bits=ARM64
      repo=aquasecurity/trivy asset=trivy_${v}_$system-$bits.tar.gz sums=trivy_${v}_checksums.txt ;;
    moto)
      # Its makers release it on PyPI alone.
      python3 -m venv "$prefix/moto"
      "$prefix/moto/bin/pip" install --quiet "moto[server]==$v"
      mkdir -p "$into"
      ln -sf ../moto/bin/moto_server "$into/"
      return ;;
  esac
  if [[ $name == terraform-provider-* ]]; then
    into=$prefix/plugins/registry.terraform.io/hashicorp/${name#terraform-provider-}/$v/${os}_$arch
    program="${name}_v*"
  fi

  local work
  work=$(mktemp -d "$scratch/XXXXXX")
  fetch_verified "${base:-https://github.com/$repo/releases/download/v$v}" "$asset" "$sums" "$work"
  mkdir -p "$work/files" "$into"
  case $asset in
    *.zip) unzip -q "$work/$asset" -d "$work/files" ;;
    *.tar.gz) tar -xzf "$work/$asset" -C "$work/files" ;;
    *) mv "$work/$asset" "$work/files/$program" ;;
  esac
  install -m 755 "$(find "$work/files" -type f -name "$program")" "$into/"
  rm -rf "$work"
}

# fetch_verified BASE_URL ASSET CHECKSUMS DIR
fetch_verified() {
  curl --fail --silent --show-error --location --retry 3 --output "$4/$2" "$1/$2"
  curl --fail --silent --show-error --location --retry 3 --output "$4/sums" "$1/$3"
  local want got sum=(shasum -a 256)
  command -v sha256sum >/dev/null && sum=(sha256sum)
  want=$(awk -v asset="$2" '$2 == asset || $2 == "*" asset { print $1 }' "$4/sums")
  got=$("${sum[@]}" <"$4/$2")
  if [[ $want != "${got%% *}" ]]; then
    echo "$2 does not match its checksum in $1/$3" >&2
    return 1
  fi
}

# mirror_for_tofu PREFIX offers the same providers under OpenTofu's registry.
# They are hard links, because OpenTofu ignores a symbolic link there.
mirror_for_tofu() {
  local from=$1/plugins/registry.terraform.io to=$1/plugins/registry.opentofu.org file
  [[ -d $from ]] || return 0
  (cd "$from" && find . -type f) | while read -r file; do
    mkdir -p "$to/${file%/*}"
    [[ $from/$file -ef $to/$file ]] || ln -f "$from/$file" "$to/$file"
  done
}
