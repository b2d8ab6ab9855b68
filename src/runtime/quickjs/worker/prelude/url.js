// Of node's url module, what ES modules need to find their own files.

const { coded, refuseCalls } = require('errors');

function fileURLToPath(url) {
  const match = /^file:\/\/(?:localhost)?(\/[^?#]*)/.exec(url);
  if (match) return decodeURIComponent(match[1]);
  throw coded('ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file', TypeError);
}

function pathToFileURL(path) {
  const pathname = encodeURI(require('path').resolve(path)).replace(/[?#]/g, encodeURIComponent);
  const href = `file://${pathname}`;
  return { href, pathname, protocol: 'file:', toString: () => href };
}

module.exports = { fileURLToPath, pathToFileURL };
refuseCalls(module.exports, 'url', ['URL', 'URLSearchParams', 'format', 'parse', 'resolve']);
