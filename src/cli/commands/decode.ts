import { Command } from "commander";
import { SkeinError } from "../../shared/errors.ts";
import { viewOf } from "../../shared/parts.ts";
import { DatagramOpener } from "../../shared/wire/datagram.ts";
import { badPosition, describeRecord } from "../../shared/wire/describe.ts";
import { isPacket } from "../../shared/wire/packed/envelope.ts";
import { RECORD_BYTES } from "../../shared/wire/record.ts";
import type { DialectChoice, DialectName, ZoneEntity } from "../../shared/zone-terms.ts";
import { decodePacked } from "../decode/packed.ts";
import { readDatagram } from "../decode/read-datagram.ts";
import { entityTable } from "../entity-table.ts";
import { dialectChoiceOption, examples, jsonOption } from "../options.ts";
import { printResult, printWarning } from "../output.ts";

interface Decoded {
  dialect: DialectName;
  entities: ZoneEntity[];
  rejected: number;
}

export function decodeCommand(): Command {
  return new Command("decode")
    .description("print the entities in one datagram")
    .argument("<file>", "the datagram, as raw bytes or hex text; - reads standard input")
    .addOption(dialectChoiceOption())
    .addOption(jsonOption())
    .addHelpText("after", examples("skein decode capture.hex --dialect xr-grid --json"))
    .action(async (file: string, { dialect, json }: { dialect: DialectChoice; json?: boolean }) => {
      const name = file === "-" ? "standard input" : file;
      printResult(decode(await readDatagram(file, name), dialect, name), json, forPeople);
    });
}

function decode(bytes: Uint8Array, choice: DialectChoice, name: string): Decoded {
  if (choice === "packed" || (choice === "auto" && isPacket(bytes))) {
    return { dialect: "packed", entities: decodePacked(bytes, name), rejected: 0 };
  }
  const opener = new DatagramOpener(choice);
  const fault = opener.open(bytes);
  if (fault) {
    const { code, problem, fix } = opener.explain(fault, bytes.length);
    throw new SkeinError(code, `${name}: ${problem}`, fix);
  }
  if (opener.count === 0) printWarning(`${name}: the frame is empty, or is not on the entities' channel.`);

  const view = viewOf(bytes);
  const entities: ZoneEntity[] = [];
  let rejected = 0;
  for (let number = 0; number < opener.count; number++) {
    const at = opener.start + number * RECORD_BYTES;
    const entity = describeRecord(opener.dialect, view, at);
    if (entity.position.every(Number.isFinite)) entities.push(entity);
    else if (rejected++ === 0)
      printWarning(`${name}, byte ${at}: ${badPosition(entity.id, entity.position).message}`);
  }
  return { dialect: opener.dialect.name, entities, rejected };
}

function forPeople({ dialect, entities, rejected }: Decoded): string[] {
  const count = `${entities.length} ${entities.length === 1 ? "entity" : "entities"}`;
  return [`${count} in ${dialect}${rejected > 0 ? `, ${rejected} rejected` : ""}`, ...entityTable(entities)];
}
