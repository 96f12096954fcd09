import { Command, type ParseOptionsResult } from 'commander';
import { VERSION } from '@covey/contracts';

const OPTION_SHAPE = /^--?[a-z][\w-]*(=|$)/i;

/** Takes text such as "- fix this" as an argument, although it starts with a dash. */
class CoveyCommand extends Command {
  override createCommand(name?: string): Command {
    return new CoveyCommand(name);
  }

  override parseOptions(args: string[]): ParseOptionsResult {
    const parsed = super.parseOptions(args);
    const [first, ...others] = parsed.unknown;
    if (first === undefined || this.commands.length > 0 || OPTION_SHAPE.test(first)) return parsed;
    const rest = this.parseOptions(others);
    return { operands: [...parsed.operands, first, ...rest.operands], unknown: rest.unknown };
  }
}

export function createProgram(): Command {
  const program = new CoveyCommand('covey')
    .description('Runs coding agents for teams, with one console and one audit trail.')
    .version(VERSION, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'show this help')
    .helpCommand(false)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help to see how to call it.')
    .exitOverride();

  return program;
}
