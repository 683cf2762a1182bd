// Each shell's completions, from the commands' flag tables.
import { shellQuote } from '../../transforms/rules/show-command.js';
import type { Flag, Flags } from './command.js';

export interface Completable {
  name: string;
  about: string;
  flags: Flags;
  /** The words that its operand can be. */
  operands?: readonly string[] | undefined;
}

/** `pipe` has the flags that apply when no command is named. */
type Script = (commands: Completable[], pipe: Flags) => string;

function pathKindOf({ value = '' }: Flag): 'file' | 'folder' | undefined {
  return value.startsWith('DIR') ? 'folder' : /^(?:FILE|PATH|MODULE)/.test(value) ? 'file' : undefined;
}

function spellingsOf(name: string, { short }: Flag): string[] {
  return short ? [`--${name}`, `-${short}`] : [`--${name}`];
}

const bash: Script = (commands, pipe) => {
  function branch(pattern: string, flags: Flags, operand: string): string {
    const values = Object.entries(flags).flatMap(([name, flag]) => {
      const path = pathKindOf(flag);
      const action = flag.choices ? `words=${shellQuote(flag.choices.join(' '))}` : path ? `paths=${path}` : ':';
      return flag.value ? [`        ${spellingsOf(name, flag).join('|')}) ${action} ;;`] : [];
    });
    const names = shellQuote(
      Object.keys(flags)
        .map((name) => `--${name}`)
        .join(' '),
    );
    const otherwise = `        *) if [[ $word == -* ]]; then words=${names}; else ${operand}; fi ;;`;
    return [`    ${pattern})`, '      case $flag in', ...values, otherwise, '      esac ;;'].join('\n');
  }

  const names = shellQuote(commands.map(({ name }) => name).join(' '));
  return `_clawparse() {
  local word=\${COMP_WORDS[COMP_CWORD]} flag=\${COMP_WORDS[COMP_CWORD-1]} words= paths= taken=
  # bash splits --flag=value into three words.
  if [[ $word == = ]]; then word=; elif [[ $flag == = ]]; then flag=\${COMP_WORDS[COMP_CWORD-2]}; fi
  case \${COMP_WORDS[COMP_CWORD > 1]} in
${commands.map(({ name, flags, operands }) => branch(name, flags, operands ? `words=${shellQuote(operands.join(' '))}` : ':')).join('\n')}
${branch('*', pipe, `paths=file; ((COMP_CWORD > 1)) || words=${names}`)}
  esac
  if [[ $word == *,* && -z $paths ]]; then taken=\${word%,*},; fi
  COMPREPLY=($(compgen -P "$taken" -W "$words" -- "\${word#"$taken"}"))
  [[ $paths ]] || return 0
  compopt -o filenames 2>/dev/null
  local IFS=$'\\n'
  if [[ $paths == file ]]; then COMPREPLY+=($(compgen -f -- "$word")); else COMPREPLY+=($(compgen -d -- "$word")); fi
}
complete -F _clawparse clawparse
`;
};

const zsh: Script = (commands, pipe) => {
  function actionOf(flag: Flag): string {
    const choices = flag.choices?.join(' ');
    if (choices) return flag.value?.endsWith(',...') ? `_sequence compadd - ${choices}` : `(${choices})`;
    return { file: '_files', folder: '_files -/', none: ' ' }[pathKindOf(flag) ?? 'none'];
  }

  function specsOf(flags: Flags, operands: string[]): string {
    const specs = Object.entries(flags).flatMap(([name, flag]) =>
      spellingsOf(name, flag).map((spelling) => {
        const help = `[${flag.help.replace(/[[\]\\:]/g, '\\$&')}]`;
        const start = `${flag.repeats ? '*' : ''}${spelling}`;
        if (!flag.value) return start + help;
        return `${start}${spelling.startsWith('--') ? '=' : '+'}${help}:${flag.value.replaceAll(':', '\\:')}:${actionOf(flag)}`;
      }),
    );
    return ['_arguments -S', ...[...specs, ...operands].map(shellQuote)].join(' \\\n        ');
  }

  const branches = commands.map(({ name, flags, operands }) => {
    const specs = specsOf(flags, [operands ? `1:operand:(${operands.join(' ')})` : '*: :( )']);
    return `    ${name})\n      shift words; ((CURRENT--))\n      ${specs} ;;`;
  });
  return `#compdef clawparse
_clawparse() {
  local -a subcommands=(
${commands.map(({ name, about }) => `    ${shellQuote(`${name}:${about}`)}`).join('\n')}
  )
  ((CURRENT == 2)) && _describe command subcommands
  case \${words[CURRENT > 2 ? 2 : 1]} in
${branches.join('\n')}
    *)
      ${specsOf(pipe, ['*:file:_files'])} ;;
  esac
}
if [[ $funcstack[1] == _clawparse ]]; then _clawparse "$@"; else compdef _clawparse clawparse; fi
`;
};

const fish: Script = (commands, pipe) => {
  const fishQuote = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;
  const when = (condition: string): string => `complete -c clawparse -n ${fishQuote(condition)}`;

  function valueOf(flag: Flag): string {
    if (flag.choices) return ` -x -a ${fishQuote(flag.choices.join(' '))}`;
    return { file: ' -r -F', folder: " -x -a '(__fish_complete_directories)'", none: ' -x' }[
      pathKindOf(flag) ?? 'none'
    ];
  }

  function linesOf(condition: string, flags: Flags): string[] {
    return Object.entries(flags).map(
      ([name, flag]) =>
        `${when(condition)} -l ${name}${flag.short ? ` -s ${flag.short}` : ''}${flag.value ? valueOf(flag) : ''} -d ${fishQuote(flag.help)}`,
    );
  }

  const lines = commands.flatMap(({ name, about, flags, operands }) => [
    `${when('test (count (commandline -opc)) = 1')} -a ${name} -d ${fishQuote(about)}`,
    `${when(`__clawparse_is ${name}`)} -f${operands ? ` -a ${fishQuote(operands.join(' '))}` : ''}`,
    ...linesOf(`__clawparse_is ${name}`, flags),
  ]);
  return `function __clawparse_is
  set -l words (commandline -opc)
  contains -- "$words[2]" $argv
end
${[...lines, ...linesOf(`not __clawparse_is ${commands.map(({ name }) => name).join(' ')}`, pipe)].join('\n')}
`;
};

export const COMPLETION_SCRIPTS: Record<string, Script> = { bash, zsh, fish };
