# shellcheck shell=bash disable=SC2154 # common.sh sets cache, system and cpu.
# Finds or installs the export templates that match $GODOT.

# usage: need_template FILE     a file of the official set, such as macos.zip
need_template() {
  local version folder archive edition=''
  # From 4.6.3.stable.official.7d41c59 to 4.6.3.stable. A .NET build has .mono after that, and so has its folder.
  version=$("$GODOT" --headless --version | grep -oE '^[0-9.]+[a-z]+[0-9]*(\.mono)?')
  [[ $version != *.mono ]] || edition=_mono
  if is_debian_godot; then
    # Its own Linux template runs on this machine only, so it is kept away from the user's.
    export XDG_DATA_HOME=$cache/debian-godot/data
  fi
  case $system in
    linux) folder=${XDG_DATA_HOME:-$HOME/.local/share}/godot ;;
    macos) folder="$HOME/Library/Application Support/Godot" ;;
    *) folder=$APPDATA/Godot ;;
  esac
  folder+=/export_templates/$version
  mkdir -p "$folder"
  if is_debian_godot && [[ $1 == linux_release.$cpu ]]; then
    echo "This export uses Debian's template, and runs on this machine only." >&2
    cp "$cache/debian-godot/root/usr/bin/godot-template-release" "$folder/$1"
  fi
  [[ ! -e $folder/$1 ]] || return 0

  version=${version%.mono}
  version=${version%.*}-${version##*.}
  archive=Godot_v${version}${edition}_export_templates.tpz
  need unzip
  step "Installing Godot's export templates into $folder"
  download_from_release "$version" "$archive" "$folder" ||
    fail "there is no export template $1. Put Godot $version's templates in $folder."
  unzip -qnj "$folder/$archive" 'templates/linux_*' 'templates/windows_*' templates/macos.zip templates/version.txt -d "$folder"
  rm "$folder/$archive" "$folder/SHA512-SUMS.txt"
}
