// Frames to and from shunt, as in runtime/worker_job.h.

import { readSync, writeSync } from "node:fs";

function readExactly(size) {
  const bytes = Buffer.allocUnsafe(size);
  for (let done = 0; done < size;) {
    const count = readSync(0, bytes, done, size - done);
    if (count === 0) process.exit(0);
    done += count;
  }
  return bytes;
}

function withLength(bytes) {
  const length = Buffer.allocUnsafe(4);
  length.writeUInt32LE(bytes.length);
  return Buffer.concat([length, bytes]);
}

export function send(...fields) {
  const bytesOf = (field) => Buffer.from(ArrayBuffer.isView(field) ? field : String(field));
  const frame = withLength(Buffer.concat(fields.map((field) => withLength(bytesOf(field)))));
  for (let done = 0; done < frame.length;) done += writeSync(1, frame, done);
}

export function receive() {
  const fields = [];
  for (let rest = readExactly(readExactly(4).readUInt32LE()); rest.length > 0;) {
    const end = 4 + rest.readUInt32LE();
    fields.push(rest.subarray(4, end));
    rest = rest.subarray(end);
  }
  return fields;
}
