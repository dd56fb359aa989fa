/** A probe in each language, with no dependencies. No probe makes its program fail when there is no relay. */

export interface ProbeSpec {
  name: string
  hypothesis?: string | undefined
  /** Expressions such as `order.total`, each recorded under its own text. */
  vars: string[]
  /** Where to post when `TAPLINE_URL` is not set. */
  url: string
}

interface Language {
  comment: string
  /** Prints a `[tapline]` line. */
  print?(spec: ProbeSpec): string[]
  /** Posts to `/log`. */
  http(spec: ProbeSpec): string[]
  /** For a language that allows imports only at the top of a file. */
  imports?: Record<'print' | 'http', string[]>
}

const line = ({ name, hypothesis }: ProbeSpec): string =>
  ['[tapline]', name, hypothesis].filter(Boolean).join(' ')
/** The start of the JSON that is posted, up to the value of `vars`. */
const head = ({ name, hypothesis }: ProbeSpec): string =>
  `${JSON.stringify({ probe: name, hypothesis }).slice(0, -1)},"vars":`
const pairs = ({ vars }: ProbeSpec): string => vars.map((name) => `"${name}": ${name}`).join(', ')

const jsObject = ({ vars }: ProbeSpec): string =>
  vars.length
    ? `{ ${vars.map((name) => (name.includes('.') ? `'${name}': ${name}` : name)).join(', ')} }`
    : '{}'

const javascript: Language = {
  comment: '//',
  print: (spec) => [`console.log('${line(spec)}', ${jsObject(spec)});`],
  http: (spec) => [
    'try {',
    `  fetch(\`\${(typeof process === 'object' && process.env.TAPLINE_URL) || '${spec.url}'}/log\`, {`,
    "    method: 'POST',",
    `    body: \`${head(spec)}\${JSON.stringify(${jsObject(spec)})}}\`,`,
    '  }).catch(() => {});',
    '} catch {}',
  ],
}

/** Node prints only three levels of an object unless it is asked for JSON. */
const node: Language = {
  ...javascript,
  print: (spec) => [`console.error('${line(spec)} %j', ${jsObject(spec)});`],
}

const pythonJson = (spec: ProbeSpec): string => `_tl_json.dumps({${pairs(spec)}}, default=repr)`
const attempted = (lines: string[]): string[] => [
  'try:',
  ...lines.map((text) => `    ${text}`),
  'except Exception:',
  '    pass',
]

const python: Language = {
  comment: '#',
  print: (spec) =>
    attempted([
      'import json as _tl_json, sys as _tl_sys',
      `print("${line(spec)}", ${pythonJson(spec)}, file=_tl_sys.stderr, flush=True)`,
    ]),
  http: (spec) =>
    attempted([
      'import json as _tl_json, os as _tl_os, urllib.request as _tl_http',
      '_tl_http.build_opener(_tl_http.ProxyHandler({})).open(',
      `    _tl_os.environ.get("TAPLINE_URL", "${spec.url}") + "/log",`,
      `    ('${head(spec)}' + ${pythonJson(spec)} + "}").encode(),`,
      '    timeout=2,',
      ').close()',
    ]),
}

const goJson = (spec: ProbeSpec): string[] => [
  '{',
  `\ttlVars, tlErr := tlJSON.Marshal(map[string]interface{}{${pairs(spec)}})`,
  '\tif tlErr != nil {',
  '\t\ttlVars, _ = tlJSON.Marshal(tlErr.Error())',
  '\t}',
]
const GO_JSON = 'import tlJSON "encoding/json"'

const go: Language = {
  comment: '//',
  imports: {
    print: [GO_JSON],
    http: [GO_JSON, 'import tlHTTP "net/http"', 'import tlOS "os"', 'import tlStrings "strings"'],
  },
  print: (spec) => [...goJson(spec), `\tprintln("${line(spec)} " + string(tlVars))`, '}'],
  http: (spec) => [
    ...goJson(spec),
    '\ttlURL, tlIsSet := tlOS.LookupEnv("TAPLINE_URL")',
    '\tif !tlIsSet {',
    `\t\ttlURL = "${spec.url}"`,
    '\t}',
    `\ttlBody := tlStrings.NewReader(\`${head(spec)}\` + string(tlVars) + "}")`,
    '\tif tlReply, tlErr := (&tlHTTP.Client{Timeout: 2e9}).Post(tlURL+"/log", "application/json", tlBody); tlErr == nil {',
    '\t\ttlReply.Body.Close()',
    '\t}',
    '}',
  ],
}

/** Java has no built-in JSON, so each value is sent as its string form. */
function javaBlock({ vars }: ProbeSpec, lines: string[]): string[] {
  const escaped = (name: string): string =>
    String.raw`("" + ${name}).replaceAll("[\\\\\"]", "\\\\$0").replaceAll("\\p{Cntrl}", " ")`
  const fields = vars.map(
    (name, index) => String.raw`    + "${index ? ',' : ''}\"${name}\":\"" + ${escaped(name)} + "\""`,
  )
  const body = ['String tlVars = "{"', ...fields, '    + "}";', ...lines]
  return ['try {', ...body.map((text) => `    ${text}`), '} catch (Exception tlIgnored) {}']
}

const java: Language = {
  comment: '//',
  print: (spec) => javaBlock(spec, [`System.err.println("${line(spec)} " + tlVars);`]),
  http: (spec) =>
    javaBlock(spec, [
      `String tlUrl = System.getenv().getOrDefault("TAPLINE_URL", "${spec.url}") + "/log";`,
      'java.net.URLConnection tlPost = java.net.URI.create(tlUrl).toURL().openConnection(java.net.Proxy.NO_PROXY);',
      'tlPost.setConnectTimeout(2000);',
      'tlPost.setReadTimeout(2000);',
      'tlPost.setDoOutput(true);',
      `tlPost.getOutputStream().write((${JSON.stringify(head(spec))} + tlVars + "}").getBytes("UTF-8"));`,
      'tlPost.getInputStream().close();',
    ]),
}

const SHELL_ESCAPE = String.raw`tr '\001-\037' ' ' | sed 's/[\\"]/\\&/g'`

/** A command that prints the JSON object of the variables between `before` and `after`. */
function shellJson({ vars }: ProbeSpec, before: string, after: string): string {
  const values = vars.map((name) => ` "$(printf %s "\${${name}-}" | ${SHELL_ESCAPE})"`)
  return `printf '${before}{${vars.map((name) => `"${name}":"%s"`).join(',')}}${after}'${values.join('')}`
}

const curl: Language = {
  comment: '#',
  http: (spec) => [
    `${shellJson(spec, head(spec), '}')} |`,
    `  curl -s -m 2 --noproxy 127.0.0.1 --data-binary @- "\${TAPLINE_URL:-${spec.url}}/log" >/dev/null || true`,
  ],
}

const shell: Language = { ...curl, print: (spec) => [`${shellJson(spec, `${line(spec)} `, '\\n')} >&2`] }

export const LANGUAGES = { javascript, typescript: javascript, node, python, go, java, shell, curl }
