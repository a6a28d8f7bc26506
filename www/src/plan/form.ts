// Collects what is wrong with a sketch's fields, and what was guessed for those that are empty.

/** The form's controls go by these names, and so do the messages about them. */
export const LABELS = {
  global: (step: string) => `Global size of ${step}`,
  local: (step: string) => `Local size of ${step}`,
  repeats: (step: string) => `Repeats of ${step}`,
  kernel: (step: string) => `Kernel of ${step}`,
  value: (arg: string) => `Value of ${arg}`,
  member: (member: string, arg: string) => `${member ? `Member ${member}` : "Words"} of ${arg}`,
  min: (arg: string) => `Least ${arg}`,
  max: (arg: string) => `Greatest ${arg}`,
  origin: (arg: string) => `Source of ${arg}`,
  addressing: (arg: string) => `Addressing of ${arg}`,
  buffer: (arg: string) => `Buffer for ${arg}`,
  length: (name: string) => `Length of ${name}`,
  fill: (name: string) => `Contents of ${name}`,
  type: (name: string) => `Type of ${name}`,
  rounds: "Rounds",
  budget: "Budget in seconds",
};

export class Form {
  /** The keys are labels. */
  readonly faults = new Map<string, string>();
  readonly guesses: string[] = [];

  /** This has a line for each fault. */
  get problems(): string {
    return [...this.faults].map(([label, fault]) => `${label}: ${fault}.`).join("\n");
  }

  /** Gives nothing for an empty field, or for a faulty one, whose fault is kept. */
  read<Value>(label: string, text: string | undefined, parse: (text: string) => Value): Value | undefined {
    try {
      return text?.trim() ? parse(text) : undefined;
    } catch (error) {
      this.faults.set(label, (error as Error).message);
      return undefined;
    }
  }
}
