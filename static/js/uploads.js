// The server's limits on an upload, checked here so that nobody waits for a refusal.

const MAX_BYTES = 1024 ** 3;
const MAX_FILES = 1000;
const HEADER_BYTES = 1024;

// Why the form's files cannot be sent, if they cannot.
export function tooMuchIn(form) {
  const files = [...form.querySelectorAll("input[type=file]")].flatMap((input) => [...input.files]);
  if (files.length > MAX_FILES) {
    return `That is ${files.length.toLocaleString("en")} files, and an upload may have 1,000. Put them in a zip.`;
  }
  if (files.reduce((bytes, file) => bytes + file.size + HEADER_BYTES, 0) >= MAX_BYTES) {
    return `${files.length > 1 ? "These files are" : `${files[0].name} is`} too large: an upload may have 1 GB in all.`;
  }
  return null;
}
