// What fs tells about a file.

const TYPE_MASK = 0o170000;
const TYPES = {
  File: 0o100000, Directory: 0o40000, SymbolicLink: 0o120000, CharacterDevice: 0o20000,
  BlockDevice: 0o60000, FIFO: 0o10000, Socket: 0o140000,
};

class Stats {
  constructor(json) {
    Object.assign(this, JSON.parse(host.decode(json)), { rdev: 0, blksize: 4096 });
    this.birthtimeMs = this.ctimeMs;
    for (const time of ['atime', 'mtime', 'ctime', 'birthtime']) {
      this[time] = new Date(Math.round(this[`${time}Ms`]));
    }
  }
}

class Dirent {
  constructor(name, parentPath, mode) {
    Object.assign(this, { name, parentPath, path: parentPath });
    host.define(this, 'mode', mode);
  }
}

for (const type in TYPES) {
  Stats.prototype[`is${type}`] = Dirent.prototype[`is${type}`] = function () {
    return (this.mode & TYPE_MASK) === TYPES[type];
  };
}

module.exports = { Dirent, Stats };
