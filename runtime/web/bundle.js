// usage: node bundle.js OUTPUT.cpp
// Bundles the page in the current folder, and writes it as the definition of web_files().

import { readFileSync, writeFileSync } from 'node:fs';
import { argv } from 'node:process';
import { buildSync } from 'esbuild';

function bundle(entry, banner = {}) {
  const options = { bundle: true, minify: true, format: 'esm', target: 'es2022', write: false, banner };
  return buildSync({ entryPoints: [entry], ...options }).outputFiles[0].contents;
}

function literal(bytes) {
  const escaped = Array.from(bytes, (byte) => `\\${byte.toString(8)}`);
  return `"${escaped.join('')}"sv`;
}

const licences = ['preact', 'uplot'].map((name) => `${name}: ${readFileSync(`../node_modules/${name}/LICENSE`)}`);
const files = [
  ['/', 'text/html', readFileSync('index.html')],
  ['/icon.svg', 'image/svg+xml', readFileSync('icon.svg')],
  ['/app.css', 'text/css', bundle('src/main.css')],
  ['/app.js', 'text/javascript', bundle('src/main.tsx', { js: `/*! ${licences.join('\n')}*/` })],
];

writeFileSync(
  argv[2],
  `#include "runtime/web/web_files.hpp"
using namespace std::literals;
static constexpr troupe::WebFile files[] = {
${files.map(([path, type, bytes]) => `{"${path}", "${type}; charset=utf-8", ${literal(bytes)}},`).join('\n')}
};
std::span<const troupe::WebFile> troupe::web_files() { return files; }
`,
);
