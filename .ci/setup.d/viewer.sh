#!/bin/sh
# The programs that read the exports, and the browser that runs the viewer. Tests skip without them.
set -eu
cd "$(dirname "$0")/../.."

packages="chromium-headless-shell graphviz plantuml poppler-utils texlive-luatex texlive-pictures
  texlive-latex-recommended fonts-lmodern fonts-inter fonts-noto-color-emoji fonts-wqy-microhei"
if command -v apt-get >/dev/null && [ "$(id -u)" = 0 ] && ! dpkg -s $packages >/dev/null 2>&1; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages >/dev/null
fi
if command -v npm >/dev/null; then
  npm install --prefix tests/adapters/exporters/viewer --no-package-lock --no-audit --no-fund --silent
fi
