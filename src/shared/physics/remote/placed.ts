import { withRoom } from "../../grow.ts";
import { STATE_FLOATS } from "../engine.ts";
import { indexOf } from "../handles.ts";

/** Where the page has put bodies. Each place holds until the command that made it has been answered. */
export class Placed {
  states = new Float32Array(0);
  /** For each index, how many commands must have been answered. */
  private holds = new Float64Array(0);

  /** Returns where to write the state. */
  hold(body: number, untilAnswered: number): number {
    const index = indexOf(body);
    this.holds = withRoom(this.holds, index + 1);
    this.states = withRoom(this.states, this.holds.length * STATE_FLOATS);
    this.holds[index] = untilAnswered;
    return index * STATE_FLOATS;
  }

  isHeld(body: number, answered: number): boolean {
    return this.holds[indexOf(body)]! > answered;
  }
}
