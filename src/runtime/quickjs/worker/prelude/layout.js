// Where node's console breaks the entries of an array or object into lines.

const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff01-\uff60\p{Emoji_Presentation}]/gu;

// In columns of a terminal.
function widthOf(text) {
  if (!/[^ -~]/.test(text)) return text.length;
  return [...text.replace(/[\p{Mn}\p{Cc}]/gu, '')].length + (text.match(WIDE)?.length ?? 0);
}

function pad(text, width, alignRight) {
  const blanks = ' '.repeat(Math.max(0, width - widthOf(text)));
  return alignRight ? blanks + text : text + blanks;
}

function countColumns(widths, entryCount, indent, { breakLength, compact }) {
  const cell = Math.max(...widths) + 2;
  const total = widths.reduce((sum, width) => sum + width + 2, 0);
  if (cell * 3 + indent >= breakLength || (total / cell <= 5 && cell > 8)) return 1;
  // The block is about square, given that a character is 2.5 times as high as it is wide.
  const weight = Math.max(cell - 3 - Math.sqrt(cell - total / entryCount), 1);
  const square = Math.round(Math.sqrt(2.5 * weight * widths.length) / weight);
  return Math.min(square, Math.floor((breakLength - indent) / cell), compact * 4, 15);
}

// Sets many short entries in rows. With `hasTail`, the last entry keeps a row of its own.
function intoRows(entries, { hasTail, alignRight, indent }, options) {
  const cells = hasTail ? entries.slice(0, -1) : entries;
  const widths = cells.map(widthOf);
  const columns = countColumns(widths, entries.length, indent, options);
  if (columns <= 1) return entries;
  const widest = Array(columns).fill(0);
  widths.forEach((width, i) => (widest[i % columns] = Math.max(widest[i % columns], width)));
  const rows = [];
  for (let start = 0; start < cells.length; start += columns) {
    const row = cells.slice(start, start + columns).map((cell, i, { length }) => {
      if (i === length - 1) return alignRight ? pad(cell, widest[i], true) : cell;
      return pad(`${cell}, `, widest[i] + 2, alignRight);
    });
    rows.push(row.join(''));
  }
  return hasTail ? [...rows, entries.at(-1)] : rows;
}

function enclose(open, entries, close, { mayJoin, indent }, { breakLength }) {
  const length = entries.reduce((sum, entry) => sum + entry.length + 2, indent + open.length + 10);
  const isFlat = ![open, ...entries].some((part) => part.includes('\n'));
  if (mayJoin && length <= breakLength && isFlat) return `${open} ${entries.join(', ')} ${close}`;
  const newline = `\n${' '.repeat(indent)}`;
  return `${open}${newline}  ${entries.join(`,${newline}  `)}${newline}${close}`;
}

function drawTable(heads, rows) {
  const widths = heads.map((head, i) =>
    rows.reduce((most, row) => Math.max(most, widthOf(row[i])), widthOf(head)));
  const rule = (left, middle, right) =>
    left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right;
  const line = (row) => `│ ${row.map((cell, i) => pad(cell, widths[i])).join(' │ ')} │`;
  const top = [rule('┌', '┬', '┐'), line(heads), rule('├', '┼', '┤')];
  return [...top, ...rows.map(line), rule('└', '┴', '┘')].join('\n');
}

module.exports = { drawTable, enclose, intoRows };
