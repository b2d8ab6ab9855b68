// The calls of fs that take a callback or give a promise. Each does its work in a later turn.

const fs = require('fs');
const { refuseCalls, requireType } = require('errors');
const { setImmediate } = require('timers');

function callBack(stem, words) {
  if (stem === 'close' && words.length === 1) words.push(() => {});
  const callback = requireType(words.pop(), 'function', 'cb');
  setImmediate(() => {
    let result;
    try {
      result = fs[`${stem}Sync`](...words);
    } catch (error) {
      return callback(error);
    }
    if (stem === 'exists') callback(result);
    else if (stem === 'read' || stem === 'write') callback(null, result, words[1]);
    else callback(null, ...(result === undefined ? [] : [result]));
  });
}

const promised = (stem, ...first) => (...words) => new Promise((resolve, reject) => {
  const settle = (error, result) => (error ? reject(error) : resolve(result));
  callBack(stem, [...first, ...words, settle]);
});

async function open(...words) {
  const fd = await promised('open')(...words);
  const counted = (stem, key) => async (buffer, ...rest) =>
    ({ [key]: await promised(stem, fd)(buffer, ...rest), buffer });
  return {
    fd,
    appendFile: promised('appendFile', fd),
    close: promised('close', fd),
    read: counted('read', 'bytesRead'),
    readFile: promised('readFile', fd),
    readLines: () => require('readline').createInterface(fs.createReadStream('', { fd })),
    stat: promised('fstat', fd),
    sync: promised('fsync', fd),
    truncate: promised('ftruncate', fd),
    write: counted('write', 'bytesWritten'),
    writeFile: promised('writeFile', fd),
  };
}

const promises = { constants: fs.constants, open };
for (const stem of [
  'access', 'appendFile', 'chmod', 'copyFile', 'cp', 'link', 'lstat', 'mkdir', 'mkdtemp',
  'readFile', 'readdir', 'readlink', 'realpath', 'rename', 'rm', 'rmdir', 'stat', 'symlink',
  'truncate', 'unlink', 'utimes', 'writeFile',
]) {
  promises[stem] = promised(stem);
}
refuseCalls(promises, 'fs.promises', ['chown', 'glob', 'opendir', 'watch']);

module.exports = { callBack, promises };
