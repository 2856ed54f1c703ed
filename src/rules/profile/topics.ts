/** What a skill can be about. A model picks one, and nothing else can come back from it. */
export const TOPIC_MEANINGS = {
  software: "writing, reviewing, testing or debugging program code, and using git",
  operations: "servers, networks, clouds, containers and deployment",
  security: "finding weaknesses in systems, and defending them",
  data: "databases, data analysis, statistics and machine learning",
  agents: "AI agents themselves: their skills, prompts, memory and tools",
  design: "user interfaces, graphics and diagrams",
  media: "making or converting images, audio and video",
  documents: "office files, PDFs, slides, notes and wikis",
  writing: "writing, editing and translating prose, including fiction",
  marketing: "advertising, sales, search ranking and social media",
  business: "strategy, products, projects, meetings and staff",
  finance: "accounting, taxes, payments and investing",
  law: "laws, contracts, data protection and compliance",
  science: "academic research, papers and the natural sciences",
  education: "teaching, learning and exams",
  health: "medicine, fitness and the mind",
  personal: "daily life, careers, hobbies, games and role play",
  other: "none of these",
} as const;

export type SkillTopic = keyof typeof TOPIC_MEANINGS;
export const SKILL_TOPICS = Object.keys(TOPIC_MEANINGS) as SkillTopic[];

export interface TopicLabel {
  topic?: string | undefined;
  /** Absent if a reviewer gave the topic. */
  topicModel?: string | undefined;
}

/** A label belongs to a text, so it lapses when that changes. A reviewer's topic goes before a model's. */
export function withTopics<Entry extends { blob: string }>(
  entries: Entry[],
  labelled: ({ blob: string } & TopicLabel)[],
  reviewed: Record<string, string>,
): (Entry & TopicLabel)[] {
  const labels = new Map(labelled.filter(({ topic }) => topic).map((each) => [each.blob, each]));
  return entries.map((entry) => {
    const { topic, topicModel } = labels.get(entry.blob) ?? {};
    const corrected = reviewed[entry.blob];
    return corrected ? { ...entry, topic: corrected, topicModel: undefined } : { ...entry, topic, topicModel };
  });
}
