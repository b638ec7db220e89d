// Relative addresses, so that dist/ works from any folder of any static host.
export default { base: "./" };
