import { formatOutages, measureOutages } from './index.ts';

const [csvFile] = process.argv.slice(2);
if (csvFile) console.log(formatOutages(await measureOutages(csvFile)));
else {
  console.error('Usage: tsx bench/outages/main.ts <CSV of start,end,provider,impact>');
  process.exitCode = 2;
}
