import { type Fields, type ResourceType, type Services, type Subject, typesCalling } from "@slipway/resource-types";

/** What the CDK's function does for each kind of request. A crash can repeat either. */
interface Requests<Spec, Wanted extends Services> {
  /** The properties whose change undoes it and does it anew. */
  replacedBy?: string[];
  attributes?: string[];
  /** For Create and Update. */
  apply?(subject: Subject<Spec, Wanted>, before: Spec | undefined): Promise<unknown>;
  delete(subject: Subject<Spec, Wanted>): Promise<unknown>;
}

/** A type that does the work of one of the CDK's functions. Its attributes repeat its properties. */
export function customResource<Spec extends object, Wanted extends Services>(
  services: Wanted,
  read: (properties: Fields) => Spec,
  { replacedBy = [], attributes = [], apply, delete: undo }: Requests<NoInfer<Spec>, NoInfer<Wanted>>,
): ResourceType {
  return typesCalling(services)(({ ServiceToken: _, ServiceTimeout: __, ...properties }) => read(properties), {
    attributes,
    isReplacedBy: (property) => replacedBy.includes(property),
    // It is nothing that a service could be asked for, so it exists from the moment that its stack claims it.
    async find({ name, spec, isClaimed }) {
      const repeated = Object.entries(spec).filter(([key]) => attributes.includes(key));
      return isClaimed ? { id: name, attributes: Object.fromEntries(repeated) } : undefined;
    },
    create: async () => {},
    configure: apply,
    delete: undo,
  });
}
