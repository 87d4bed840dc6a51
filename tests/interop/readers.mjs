// node readers.mjs FUNCTION VAULT [ARGUMENT] prints, as JSON, what a tool gives an agent.

async function skillBank(basePath) {
  const { SkillBank } = await import("skill-tree");
  const bank = new SkillBank({ storage: { basePath } });
  await bank.initialize();
  return bank;
}

const readers = {
  async memories(memoryDir, query) {
    const { Minimem } = await import("minimem");
    const memory = await Minimem.create({ memoryDir, embedding: { provider: "none" } });
    await memory.sync();
    const hits = await memory.search(query, { minScore: 0 });
    return [...new Set(hits.map((hit) => hit.path))].sort();
  },

  async skills(basePath, query) {
    const bank = await skillBank(basePath);
    const ids = (skills) => skills.map((skill) => skill.id).sort();
    return {
      active: ids(await bank.listSkills({ status: ["active"] })),
      found: ids(await bank.searchSkills(query)),
    };
  },

  async resave(basePath, id) {
    const bank = await skillBank(basePath);
    await bank.saveSkill(await bank.getSkill(id));
    return null;
  },

  async versions(basePath, id) {
    const bank = await skillBank(basePath);
    return { current: await bank.getSkill(id), history: await bank.getVersionHistory(id) };
  },
};

const [name, ...parameters] = process.argv.slice(2);
console.log(JSON.stringify(await readers[name](...parameters)));
process.exit(0);
