// What a program that parses names, whichever of its branches run and whatever the scope.

const COMMENT = /\/\/.*|\/\*[^]*?\*\//y;
const STRING = /'(?:\\[^]|[^\\'])*'|"(?:\\[^]|[^\\"])*"/y;
const REGEX = /\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+\/\w*/y;
const TEMPLATE_TEXT = /[`}](?:\\[^]|\$(?!\{)|[^\\`$])*(?:`|\$\{)/y;
const OTHER = /\s+|[\w$]+|\.\.\.|\?\.|=>|[=!]=+|[^]/y;
const BEFORE_REGEX = /^(?:[^\w$)\]'"`]|=>|[=!]=+|return|typeof|case)?$/;

const isName = (token = '') => /^[a-z_$][\w$]*$/i.test(token);
const isDot = (token) => token === '.' || token === '?.';
const textOf = (token = '') => (/^['"]/.test(token) ? token.slice(1, -1) : undefined);

// A template gives the tokens of its fields, between backquotes.
function tokenize(source) {
  const tokens = [];
  const braces = [];
  let at = 0;
  const take = (pattern) => {
    pattern.lastIndex = at;
    const text = pattern.exec(source)?.[0];
    at += text?.length ?? 0;
    return text;
  };
  while (at < source.length) {
    const first = source[at];
    if (first === '/' && take(COMMENT)) continue;
    const resumes = first === '}' && braces.pop() === '${';
    const template = (first === '`' || resumes) && take(TEMPLATE_TEXT);
    if (template) {
      if (template.endsWith('${')) braces.push('${');
      tokens.push('`');
    } else if (first === '/' && BEFORE_REGEX.test(tokens.at(-1) ?? '') && take(REGEX)) {
      tokens.push('`');
    } else {
      const token = take(STRING) ?? take(OTHER);
      if (token === '{') braces.push('{');
      if (token.trim()) tokens.push(token);
    }
  }
  return tokens;
}

// The names after the dots that start at `at`, less one that is assigned.
function pathAt(tokens, at) {
  const path = [];
  for (; isDot(tokens[at]) && isName(tokens[at + 1]); at += 2) path.push(tokens[at + 1]);
  return tokens[at] === '=' ? path.slice(0, -1) : path;
}

// The members that `{a, b: c}` or `{a, b as c}` takes, and the names that it declares.
function readBraces(tokens, close, program) {
  const open = tokens.lastIndexOf('{', close);
  const inside = tokens.slice(open, close);
  for (const token of inside) program.declared.add(token);
  const isKey = (token, i) => isName(token) && /^[{,]$/.test(inside[i - 1]) && token !== 'default';
  return inside.filter(isKey).map((name) => [name]);
}

// require(NAME) or import(NAME), whose first token is at `at`.
function readCall(tokens, at, program) {
  const name = tokens[at + 3] === ')' ? textOf(tokens[at + 2]) : undefined;
  const prefix = tokens[at] === 'require' ? pathAt(tokens, at + 4) : [];
  const wanted = { name, members: [prefix] };
  const equals = tokens[at - 1] === 'await' ? at - 2 : at - 1;
  if (tokens[equals] !== '=' || tokens[at + 4 + 2 * prefix.length] === '(') return wanted;
  if (tokens[equals - 1] === '}') {
    const members = readBraces(tokens, equals - 1, program);
    wanted.members.push(...members.map((path) => [...prefix, ...path]));
  } else {
    Object.assign(wanted, { alias: tokens[equals - 1], prefix });
  }
  return wanted;
}

// `… from NAME`, where `at` is the word `from`.
function readDeclaration(tokens, at, program) {
  const wanted = { name: textOf(tokens[at + 1]) };
  if (tokens[at - 1] === '}') return { ...wanted, members: readBraces(tokens, at - 1, program) };
  program.declared.add(tokens[at - 1]);
  return { ...wanted, alias: tokens[at - 1] };
}

function outline(source) {
  const tokens = tokenize(source);
  // `uses` maps each variable to the paths of members that follow it.
  const program = { imports: [], uses: new Map(), declared: new Set(), hasLocaleOptions: false };
  for (const [at, token] of tokens.entries()) {
    const [before, after] = [tokens[at - 1], tokens[at + 1]];
    if (/^toLocale\w*String$/.test(token) && tokens[at + 2] !== ')') program.hasLocaleOptions = true;
    if (!isName(token) || isDot(before) || (after === ':' && /^[{,]$/.test(before))) continue;
    if (/^(const|let|var|function|class)$/.test(before)) program.declared.add(token);
    if ((token === 'require' || token === 'import') && after === '(') {
      program.imports.push(readCall(tokens, at, program));
    } else if (token === 'from' && textOf(after) !== undefined) {
      program.imports.push(readDeclaration(tokens, at, program));
    } else if (token === 'import' && textOf(after) !== undefined) {
      program.imports.push({ name: textOf(after) });
    } else {
      if (!program.uses.has(token)) program.uses.set(token, []);
      if (isDot(after)) program.uses.get(token).push(pathAt(tokens, at + 1));
    }
  }
  return program;
}

module.exports = { outline };
